% The first two rules, which the paper (steps C and D) and Zhang (R0 and R1) share.
%
% In:  edge(A,B)
%      outside(B,A,C)     B is outside the set that separates A from C. For each end of an edge where that holds of
%                         some unshielded triple, at least one such triple must be given
%      ambiguous(A,B,C)   optional: noisy tests disagree about this unshielded triple; both orders
% Out: head/2, tail/2
%      open(A,B)          the collider step leaves B's end of A - B a circle

#include "../definitions/marks.lp".
#defined outside/3. #defined ambiguous/3.

% Collider (R0). A - B - C with A and C non-adjacent, and B outside their separating set: A *-> B <-* C.
collides(A,B) :- rule(r0), outside(B,A,C), adjacent(A,B), adjacent(C,B), not adjacent(A,C).
collides(C,B) :- rule(r0), outside(B,A,C), adjacent(A,B), adjacent(C,B), not adjacent(A,C).
head(A,B) :- collides(A,B).

% So an unshielded triple with an open end at its middle vertex has that vertex in its separating set.
open(A,B) :- adjacent(A,B), not collides(A,B).

% Away (R1). A *-> B o-* C with A and C non-adjacent: B --> C, since a second head would make B a collider.
away(B,C) :- rule(r1), head(A,B), open(C,B), A != C, not adjacent(A,C), not ambiguous(A,B,C).
tail(C,B) :- away(B,C).
head(B,C) :- away(B,C).
