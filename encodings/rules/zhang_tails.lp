% R8 to R10 of Zhang (2008). They find the remaining tails that all equivalent MAGs share. They are unsound for
% inducing path graphs.
%
% These rules read the finished heads and lead to no new one. Their tails have a predicate of their own, so that the
% program stays stratified and grounding is the whole computation.
%
% In:  the marks of R0 to R4
% Out: final_tail(A,B)   a tail at B, from any rule

#include "../definitions/possibly_directed.lp".

final_tail(A,B) :- tail(A,B).
parent(A,B) :- head(A,B), final_tail(B,A).

% A o-> C
half_open(A,C) :- head(A,C), not head(C,A), not tail(C,A).

% R8. A --> B --> C or A --o B --> C, and A o-> C: a tail at A.
final_tail(C,A) :- rule(r8), half_open(A,C), parent(B,C), final_tail(B,A).

% R9. A o-> C, and an uncovered possibly directed path A, B, ..., C with B and C non-adjacent: a tail at A.
branch(A,B,C) :- half_open(A,C), forward(A,B), B != C, not adjacent(B,C), not ambiguous(B,A,C).
goal(C) :- branch(_,_,C).
final_tail(C,A) :- rule(r9), branch(A,B,C), uncovered(A,B,C).

% R10. A o-> C, and uncovered possibly directed paths A, M, ... and A, W, ... to parents of C, with M and W distinct
% and non-adjacent: a tail at A.
goal(B) :- half_open(_,C), parent(B,C).
to_parent(A,M,C) :- half_open(A,C), parent(B,C), uncovered(A,M,B).
final_tail(C,A) :- rule(r10), to_parent(A,M,C), to_parent(A,W,C), M < W, not adjacent(M,W), not ambiguous(M,A,W).
