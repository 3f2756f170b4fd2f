% Every pattern of connection that a few variables can show, whatever else is hidden or given. The ancestral graphs have
% them all, once edges may be undirected (Richardson and Spirtes 2002, theorem 4.18).
%
% In:  as costs.lp
% Out: joined(A,B,S), the statements that are connected. Project on it

#include "costs.lp".
#include "../definitions/ancestry.lp".

{ arc(A,B); arc(B,A); bidirected(A,B); undirected(A,B) } 1 :- observed(A), observed(B), A < B.

% An undirected edge is a common child that is selected on.
selection(s(A,B)) :- observed(A), observed(B), A < B.
arc(A,s(A,B);B,s(A,B)) :- undirected(A,B).

:- link(A,B,head,_), ancestor(A,B).
:- link(A,_,head,_), observed(A), selected_ancestor(A).

#show.
#show joined(A,B,S) : statement(A,B,S), connected(A,B,S).
