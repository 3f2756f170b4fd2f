% Lemmas 1, 2 and 7: when there is a d-connecting path, and with which mark at its start.

#include "any_set.lp".
#include "d_paths.lp".
#include "../definitions/inducing_paths.lp".

follow(a,b,z).

% Lemmas 1 and 2. An inducing path out of A, or into A, gives a d-connecting path of that kind for every set.
at_a(tail) :- checking(lemma_1).
at_a(head) :- checking(lemma_2).
pair(a,b;b,a) :- at_a(_).
violation((adjacent(a,b), set(z))) :- at_a(Mark), inducing_path(a,b,Mark,_), not d_path(a,b,z,Mark,_).

% Lemma 7. Paths that d-connect join up into one, if they collide at each joint in Z, and only at ancestors of Z. The
% set named `into` is z again, for the sequences in which no path has an edge out of A.
member(V,into) :- checking(lemma_7), member(V,z).
no_edge_out_of(a,into).
follow(V,W,(z;into)) :- checking(lemma_7), peers(V,W), V != b, W != a.

sequence(S,W,AtW) :- checking(lemma_7), d_path(a,W,S,_,AtW).
sequence(S,Q,AtQ) :- sequence(S,W,head), has_descendant_in(W,a,b,z), d_path(W,Q,S,head,AtQ).
sequence(S,Q,AtQ) :- sequence(S,W,In), not member(W,z), d_path(W,Q,S,Out,AtQ), (In,Out) != (head,head).

violation((separated(a,b,z),)) :- sequence(z,b,_), not connected(a,b,z).
violation((set(z),)) :- sequence(into,b,_), not d_path(a,b,z,head,_).
