% Theorems 2 and 3 (Spirtes 1991, section 6): what a partly oriented graph says about causes.
%
% In:  a partly oriented graph, origin(A)
% Out: directed_path(A,B)       Theorem 2: then A causes B
%      semidirected_path(A,B)   Theorem 3: without one, A does not cause B

#include "../definitions/marks.lp".
#defined origin/1.

directed_edge(A,B) :- arrow(A,B).
directed_path(A,B) :- origin(A), directed_edge(A,B).
directed_path(A,C) :- directed_path(A,B), directed_edge(B,C).
proved(causes,A,B) :- rule(theorem_2), directed_path(A,B).

% No arrowhead points back towards A.
semidirected_path(A,B) :- origin(A), adjacent(A,B), not head(B,A).
semidirected_path(A,C) :- semidirected_path(A,B), adjacent(B,C), not head(C,B).
