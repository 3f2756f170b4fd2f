% The Verma-Pearl pattern, as section 8 of Spirtes (1991) implies it: heads only, and no discriminating vertices.
%
% Each round adds at once every head that the graph so far allows. The schedule is part of the definition, because
% firing one rule at a time gives a result that depends on the order.
%
% In:  as colliders.lp
%      round(T)            the rounds to run: 1, 2, ...
% Out: headed(A,B,T)       a head at B after round T; more may be given for round 0

#include "colliders.lp".
#include "../definitions/levels.lp".
#defined round/1.

headed(A,B,0) :- collides(A,B).
headed(A,B,T) :- round(T), headed(A,B,T-1).

% A *-> B - C with no head at B, and A and C non-adjacent: a head at C.
headed(B,C,T) :- round(T), headed(A,B,T-1), adjacent(B,C), not headed(C,B,T-1), A != C, not adjacent(A,C).

% A path of one-headed edges from A to B, and A - B: a head at B.
one_headed(A,B,T) :- round(T), headed(A,B,T-1), not headed(B,A,T-1).
descends(A,B,T) :- one_headed(A,B,T).
descends(A,C,T) :- one_headed(A,B,T), descends(B,C,T), level(A,L), floor(C,F), L >= F.
headed(A,B,T) :- descends(A,B,T), adjacent(A,B).
