% Claims that the marks of a PAG prove in a step or two. These rules serve proofs: verdicts come from the candidates.
%
% In:  the marks of pag.lp, wants(A,B) for the pairs in question
% Out: proved(Relation,A,B), with the relations of claims.lp

#include "theorems.lp".
#include "../rules/colliders.lp".
#include "../rules/zhang_tails.lp".
#include "../definitions/visibility.lp".
#defined wants/2.

% Theorem 2 holds of a PAG too, and its later tails count.
origin(A) :- wants(A,_).
directed_edge(A,B) :- parent(A,B).

% Two uncovered possibly directed paths from A to B, whose second vertices are distinct and non-adjacent (Mooij and
% Claassen 2020). A is no collider between those two, so one of the paths is directed.
goal(B) :- wants(_,B).
proved(causes,A,B) :-
    rule(fork), wants(A,B), uncovered(A,M,B), uncovered(A,W,B), M < W, not adjacent(M,W), open(M,A), open(W,A).

% A head at A means that A is no ancestor of the other end.
proved(not_causes,A,B) :- rule(arrowhead), wants(A,B), head(B,A).
proved(not_directly_causes,A,B) :- proved(not_causes,A,B).

proved(not_shares_hidden,A,B) :- rule(visible), wants(A,B), visible(A,B).
proved(not_shares_hidden,A,B) :- rule(visible), wants(A,B), visible(B,A).
