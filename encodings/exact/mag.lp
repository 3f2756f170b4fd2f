% One model for each maximal ancestral graph. That is enough unless a claim speaks of direct or hidden causes.
%
% In:  observed(V), and separated/3 of costs.lp
% Out: arc/2, bidirected/2, adjacent/2

#include "../definitions/ancestry.lp".

{ arc(A,B); arc(B,A); bidirected(A,B) } 1 :- observed(A), observed(B), A < B.
adjacent(A,B) :- link(A,B,_,_).

% Ancestral: no head at an ancestor.
:- link(A,B,head,_), ancestor(A,B).

% Maximal: some set separates each pair that has no edge.
:- observed(A), observed(B), A < B, not adjacent(A,B), not separated(A,B,_).
