% Redundant: what separations say about ancestry, without selection (Claassen and Heskes 2011; Magliacane, Claassen and
% Mooij 2016). These constraints exclude no model; they let the solver see a contradiction early.
%
% In:  as costs.lp, and grown(S,Z,T): T is S with Z added

#include "costs.lp".
#include "../definitions/ancestry.lp".
#defined grown/3.

above(Z,S) :- ancestor(Z,V), member(V,S), set(S), not member(Z,S).

% A variable that separates a pair is an ancestor of one of the two, or of the set. One that connects them is not.
:- grown(S,Z,T), separated(A,B,T), A < B, connected(A,B,S), not ancestor(Z,A), not ancestor(Z,B), not above(Z,S).
opens(Z,A,S;Z,B,S) :- grown(S,Z,T), statement(A,B,T), connected(A,B,T), separated(A,B,S).
:- opens(Z,A,_), ancestor(Z,A).
:- opens(Z,_,S), above(Z,S).

% A set that separates a cause from its effect holds a variable between them.
:- separated(A,B,S), ancestor(A,B), not above(A,S).

:- ancestor(A,B), ancestor(B,C), not ancestor(A,C).
