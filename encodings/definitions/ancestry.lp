% Ancestry (Spirtes 1991, section 2). It is reflexive, and follows fully directed edges only.
%
% In:  a model
%      shallow(Z)        optional, for speed: nobody will ask for more of Z's ancestors than its parents
% Out: ancestor(X,Y), selected_ancestor(X)

#include "model.lp".
#defined shallow/1.

ancestor(X,X) :- vertex(X).
ancestor(X,Y) :- arc(X,Y).
ancestor(X,Z) :- arc(X,Y), ancestor(Y,Z), not shallow(Z).

selected_ancestor(X) :- ancestor(X,S), selection(S).
