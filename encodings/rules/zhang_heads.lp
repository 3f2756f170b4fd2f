% R2 to R4 of Zhang (2008). With R0 and R1 they find every arrowhead that all equivalent MAGs share.
%
% In:  as colliders.lp
%      side(C,E,B,Side)    where asks(C,E,B): C is `inside` or `outside` the set that separates E from B
% Out: head/2, tail/2

#include "colliders.lp".
#include "../definitions/discriminating.lp".

% R2. A --> B *-> C or A *-> B --> C, and A *-o C: a head at C.
head(A,C) :- rule(r2), arrow(A,B), head(B,C), open(A,C).
head(A,C) :- rule(r2), head(A,B), arrow(B,C), open(A,C).

% R3. A *-> B <-* C and A *-o D o-* C, with A and C non-adjacent, and D *-o B: a head at B.
flank(A,D,B) :- collides(A,B), open(D,B), open(A,D).
head(D,B) :- rule(r3), flank(A,D,B), flank(C,D,B), A < C, not adjacent(A,C), not ambiguous(A,D,C).

% R4. A discriminating path E, ..., A, C, B. If C is in the separating set, C --> B. Otherwise A <-> C <-> B.
% The head at B follows from R2 either way.
tail(B,C) :- rule(r4), discriminates(E,_,C,B), side(C,E,B,inside).
head(A,C) :- rule(r4), discriminates(E,A,C,B), side(C,E,B,outside).
head(B,C) :- rule(r4), discriminates(E,_,C,B), side(C,E,B,outside).
