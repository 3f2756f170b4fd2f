% The rest of step D of the Causal Inference algorithm (Spirtes 1991, section 5). Sound for inducing path graphs.
%
% In:  as colliders.lp
%      side(C,E,B,Side)    where asks(C,E,B): C is `inside` or `outside` the set that separates E from B
% Out: head/2, tail/2
%      underlined(A,C,B)   C is no collider between A and B, in a triangle; both orders

#include "colliders.lp".
#include "../definitions/discriminating.lp".
#include "../definitions/levels.lp".

% Acyclic. A directed path from A to B, and A - B: a head at B. The appendix also sets the tail at A, which is unsound.
head(A,B) :- rule(acyclic), directed_into(A,B), open(A,B).

% For speed, paths are followed back only from a triangle. Where the path's last edge is V --> B and V is not adjacent
% to A, the triple V - B - A is a collider and has its head already.
directed_into(V,B) :- arrow(V,B), open(A,B), adjacent(A,V).
directed_into(U,B) :- directed_into(V,B), arrow(U,V), level(U,L), floor(B,F), L >= F.

% Discriminate. C is discriminated, and outside the separating set: A *-> C <-* B.
head(A,C) :- rule(discriminate), discriminates(E,A,C,B), side(C,E,B,outside).
head(B,C) :- rule(discriminate), discriminates(E,A,C,B), side(C,E,B,outside).

% Underline. C is discriminated, and inside the separating set: it is a non-collider.
underlined(A,C,B) :- rule(underline), discriminates(E,A,C,B), side(C,E,B,inside).
underlined(B,C,A) :- underlined(A,C,B).

% Propagate. P *-> M, and P - M - R is underlined: M --> R.
tail(R,M) :- rule(propagate), underlined(P,M,R), head(P,M).
head(M,R) :- rule(propagate), underlined(P,M,R), head(P,M).
