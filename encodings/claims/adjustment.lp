% The adjustment criterion (Shpitser, VanderWeele and Robins 2010), in the form of van der Zander, Liśkiewicz and Textor
% (2019): Z holds no descendant of a causal path, and separates X from Y once the causal paths' first edges are cut.
%
% In:  a model
%      effect(X,Y)    the effect of X on Y; several are allowed if their graphs share no vertex
%      adjusted(Z)    the set. Selection variables count as adjusted for
%      direct         optional: the direct effect in a linear model (Pearl's single-door criterion)
% Out: forbidden(V), biased

#include "../definitions/ancestry.lp".
#include "../definitions/separation.lp".
#defined direct/0. #defined adjusted/1.

% The first vertex after X on a causal path.
mediates(X,V) :- effect(X,Y), arc(X,V), ancestor(V,Y), not direct.
mediates(X,Y) :- effect(X,Y), direct.

forbidden(V) :- mediates(_,V).
forbidden(W) :- forbidden(V), arc(V,W).
biased :- forbidden(Z), conditioned(Z,adjustment).

start(X,adjustment) :- effect(X,_).
member(Z,adjustment) :- adjusted(Z).
cut(X,V,adjustment) :- mediates(X,V).
biased :- effect(X,Y), connected(X,Y,adjustment).
