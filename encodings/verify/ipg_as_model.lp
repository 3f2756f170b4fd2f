% Lemmas 8, 10, 11 and 12: the inducing path graph, read as a model in its own right. Its copy of V is ipg(V).

#include "any_set.lp".
#include "d_paths.lp".
#include "../definitions/ipg.lp".

pair(A,B) :- peers(A,B), A < B.

observed(ipg(V)) :- variable(V).
arc(ipg(A),ipg(B)) :- peers(A,B), ipg_mark(B,A,tail).
bidirected(ipg(A),ipg(B)) :- peers(A,B), A < B, ipg_mark(A,B,head), ipg_mark(B,A,head).

member(ipg(V),copy) :- member(V,z).
start(ipg(a),copy).

% Lemma 8. What is d-connected in the IPG is d-connected in the model.
violation((in_ipg(connected(a,b,z)), separated(a,b,z))) :-
    checking(lemma_8), connected(ipg(a),ipg(b),copy), not connected(a,b,z).

% Lemma 10. The converse. A path into A gives a path into A.
follow(a,b,z;ipg(a),ipg(b),copy) :- checking(lemma_10).
violation((connected(a,b,z), in_ipg(separated(a,b,z)))) :-
    checking(lemma_10), connected(a,b,z), not connected(ipg(a),ipg(b),copy).
violation((connected(a,b,z),)) :- d_path(a,b,z,head,_), not d_path(ipg(a),ipg(b),copy,head,_).

% Lemma 11. Theorem 1 holds of the IPG.
pair(ipg(a),ipg(b)) :- checking((lemma_11;lemma_12)).
member(V,copy_of_ancestors) :- ancestor(V,ipg(a;b)), V != ipg(a), V != ipg(b).
member(V,ancestors) :- member(ipg(V),copy_of_ancestors).
start(ipg(a),copy_of_ancestors) :- checking(lemma_11).
violation((in_ipg(adjacent(a,b)), in_ipg(separated(a,b,z)))) :-
    checking(lemma_11), joined(ipg(a),ipg(b)), not connected(ipg(a),ipg(b),copy).
violation((in_ipg(apart(a,b)), in_ipg(connected(a,b,ancestors)))) :-
    not joined(ipg(a),ipg(b)), connected(ipg(a),ipg(b),copy_of_ancestors).

% Lemma 12. An inducing path of the IPG is an edge of it, which is into A if the path is.
violation((in_ipg(adjacent(a,b)), apart(a,b))) :- checking(lemma_12), joined(ipg(a),ipg(b)), not joined(a,b).
violation((in_ipg(mark(ipg,b,a,head)), mark(ipg,b,a,tail))) :-
    checking(lemma_12), inducing_path(ipg(a),ipg(b),head,_), ipg_mark(b,a,tail).
