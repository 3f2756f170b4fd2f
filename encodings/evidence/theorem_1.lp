% The paper read literally: adjacency from inducing paths, checked against the d-separation facts (Theorem 1).
%
% In:  a model
%      separated(A,B,S)   the set numbered S d-separates A and B; A < B
%      member(V,S)
% Out: edge/2, outside/3 and side/4 for the orientation rules
%      violates_theorem_1(A,B)

#include "../definitions/inducing_paths.lp".
#defined separated/3. #defined member/2.

pair(A,B) :- observed(A), observed(B), A < B.
edge(A,B) :- pair(A,B), joined(A,B).

% Theorem 1. No observed set separates A and B iff an inducing path joins them.
separable(A,B) :- separated(A,B,_).
violates_theorem_1(A,B) :- pair(A,B), joined(A,B), separable(A,B).
violates_theorem_1(A,B) :- pair(A,B), not joined(A,B), not separable(A,B).

% D(A,B), the set that step B records. Any one will do; this takes the first.
recorded(A,B,S) :- separable(A,B), S = #min { T : separated(A,B,T) }.
recorded(B,A,S) :- separable(A,B), S = #min { T : separated(A,B,T) }.
outside(V,A,B) :- recorded(A,B,S), joined(V,B), not member(V,S).
side(V,A,B,outside) :- outside(V,A,B).
side(V,A,B,inside) :- recorded(A,B,S), joined(V,B), member(V,S).

#show violates_theorem_1/2.
