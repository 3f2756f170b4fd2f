% d-connection (Spirtes 1991, section 2), for graphs that the solver guesses.
%
% A walk is open given a set if its colliders are in the set and its other inner vertices are not. Such a walk exists
% iff a d-connecting path does: where a collider only has a descendant in the set, the walk goes down to it and back.
% Selection variables belong to every set.
%
% In:  a model
%      start(A,S)         follow the walks from A given the set named S
%      member(V,S)
%      cut(A,V,S)         optional: leave out the walks that start with the arc A -> V
% Out: connected(A,B,S)   A and B are d-connected given S

#include "model.lp".
#defined start/2. #defined member/2. #defined cut/3.

conditioned(V,S) :- member(V,S).
conditioned(V,S) :- selection(V), start(_,S).

% open_walk(A,S,V,AtV): an open walk from A has reached V.
open_walk(A,S,V,AtV) :- start(A,S), link(A,V,head,AtV).
open_walk(A,S,V,head) :- start(A,S), arc(A,V), not cut(A,V,S).
open_walk(A,S,W,AtW) :- open_walk(A,S,V,head), conditioned(V,S), link(V,W,head,AtW), W != A.
open_walk(A,S,W,AtW) :-
    open_walk(A,S,V,In), not conditioned(V,S), link(V,W,Out,AtW), (In,Out) != (head,head), W != A.

connected(A,B,S) :- open_walk(A,S,B,_).
