% Uncovered possibly directed paths (Zhang 2008): no arrowhead points back towards the start, and no vertex is adjacent
% to the one two steps on.
%
% Every inner vertex of such a path is a non-collider, so if its first edge is truly directed then all are. That holds
% of walks too, and so the rules chain edges and enumerate no path.
%
% In:  a graph with all its heads, goal(C)
% Out: uncovered(A,B,C)   such a walk starts A, B and ends at the goal C

#include "levels.lp".
#defined goal/1. #defined ambiguous/3.

forward(A,B) :- adjacent(A,B), not head(B,A).

uncovered(A,C,C) :- goal(C), forward(A,C).
uncovered(A,B,C) :-
    uncovered(B,V,C), forward(A,B), A != V, not adjacent(A,V), not ambiguous(A,B,V), level(A,L), floor(C,F), L >= F.
