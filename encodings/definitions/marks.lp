% A partly oriented graph: the vocabulary that all orientation rules share.
%
% edge(A,B)   no observed set separates A and B; either order
% head(A,B)   A *-> B: an arrowhead at B
% tail(A,B)   A *-- B: a tail at B
%
% An end with neither mark is a circle. Rules only add marks, so the order in which they fire does not matter.
% Each orientation rule carries its name as the premise rule(Name). That switches it on, and labels it in proofs.

#defined edge/2. #defined head/2. #defined tail/2. #defined rule/1.

adjacent(A,B) :- edge(A,B).
adjacent(B,A) :- edge(A,B).

% A --> B
arrow(A,B) :- head(A,B), tail(B,A).
