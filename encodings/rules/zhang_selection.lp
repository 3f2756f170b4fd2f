% R5 to R7 of Zhang (2008): the tails that arise only under selection bias.
%
% In:  the marks of R0 to R4
% Out: final_tail/2

#include "colliders.lp".
#include "zhang_tails.lp".

circles(A,B) :- adjacent(A,B), not head(A,B), not head(B,A).

% R5. A o-o B lies on an uncovered cycle of such edges: A --- B. One head would run round the cycle.
% around(A,B,V,W): an uncovered walk of such edges starts A, B and ends V, W.
around(A,B,A,B) :- may_be_undirected(A,B).
around(A,B,V,W) :- around(A,B,U,V), circles(V,W), U != W, not adjacent(U,W), not ambiguous(U,V,W).
undirected(A,B) :- rule(r5), around(A,B,V,A), V != B, not adjacent(V,B), not ambiguous(V,A,B).
final_tail(A,B) :- undirected(A,B).
final_tail(B,A) :- undirected(A,B).

% For speed, the driver may name vertices that it knows to be no ancestors of the selection. No walk starts there.
#defined unselected/1.
may_be_undirected(A,B) :- circles(A,B), A < B, not unselected(A).

% R6. A --- B o-* C: a tail at B.
final_tail(C,B) :- rule(r6), final_tail(A,B), final_tail(B,A), open(C,B).

% R7. A --o B o-* C, with A and C non-adjacent: a tail at B.
final_tail(C,B) :-
    rule(r7), final_tail(B,A), not head(A,B), open(C,B), A != C, not adjacent(A,C), not ambiguous(A,B,C).
