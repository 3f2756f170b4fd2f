% Lemmas 4, 5, 6 and 9: what inducing paths say about ancestry, and how they join up.

#include "models.lp".
#include "../definitions/ipg.lp".

pinned(a;b).
pair(a,b).
pair(A,B) :- checking(lemma_9), peers(A,B), A < B.

% Lemma 4, as the appendix has it: an inducing path that is not into A. The body of the paper says "into B".
violation((adjacent(a,b), not_causes(a,b))) :- checking(lemma_4), inducing_path(a,b,tail,_), not ancestor(a,b).
violation((mark(ipg,a,b,head), not_causes(a,b))) :-
    checking(lemma_4_as_printed), inducing_path(a,b,_,head), not ancestor(a,b).

% Lemma 5. If one inducing path is not into A, all are into B.
violation((adjacent(a,b),)) :- checking(lemma_5), inducing_path(a,b,tail,_), inducing_path(a,b,_,tail).

% Lemma 6. A directed path of the IPG is one of the model. Ancestry is transitive, so one edge is enough.
violation((mark(ipg,b,a,tail), not_causes(a,b))) :- checking(lemma_6), ipg_mark(b,a,tail), not ancestor(a,b).

% Lemma 9. Inducing paths that collide at ancestors of A or B join up into one, which is into A if the first is.
sequence(AtA,J,AtJ) :- checking(lemma_9), inducing_path(a,J,AtA,AtJ).
sequence(AtA,J,AtJ) :- sequence(AtA,I,head), ancestor(I,(a;b)), inducing_path(I,J,head,AtJ), I != b, J != a.
violation((apart(a,b),)) :- sequence(_,b,_), not joined(a,b).
violation((mark(ipg,b,a,tail),)) :- sequence(head,b,_), ipg_mark(b,a,tail).
