% Lemma 14.

#include "models.lp".
#include "true_graph.lp".
#include "../definitions/d_sep.lp".
#include "../definitions/separation.lp".

truth(ipg).
own_graph.
pinned(a;b).
:- joined(a,b).

d_sep_of(a,b).
member(V,d_sep) :- d_sep(V,a,b).
start(a,d_sep).
violation((apart(a,b), connected(a,b,d_sep))) :- checking(lemma_14), connected(a,b,d_sep).
violation((apart(a,b), set(d_sep))) :- checking(lemma_14), member((a;b),d_sep).

% As printed, clause 1 puts V in DA(A), and then clause 2 puts A itself there. No set separates its own member.
violation((apart(a,b), not_causes(a,b), mark(ipg,a,V,head), mark(ipg,V,a,head), causes(V,b), in_own_d_sep(a,b))) :-
    checking(lemma_14_as_printed), not ancestor(a,b), link(a,V,head,head), ancestor(V,b).
