% Visible edges (Zhang 2008). A --> B is visible if some vertex not adjacent to B has an edge into A, or a path into A
% whose inner vertices are all colliders and parents of B. Then A and B share no hidden cause.
%
% In:  a partly oriented graph
% Out: visible(A,B)

#include "discriminating.lp".

visible(A,B) :- arrow(A,B), head(E,A), E != B, not adjacent(E,B).
visible(A,B) :- arrow(A,B), reach(_,B,A).
