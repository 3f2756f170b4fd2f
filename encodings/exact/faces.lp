% Redundant: costs moved from single tests to faces, which gives branch and bound the lower bound that it lacks.
%
% A face is three variables and a set of others. Its six statements (each pair, with and without the third) can hold in
% only eleven patterns. The driver moves weight between faces and tests so that no model's total changes.
%
% In:  side(F,K,A,B,S)      the Kth statement of face F
%      joins(P,K)           pattern P has the Kth statement connected
%      rank(F,R,P,Step)     P is the face's Rth cheapest pattern, and costs Step more than the one before

#include "costs.lp".
#defined side/5. #defined joins/2. #defined rank/4.

1 { pattern(F,P) : rank(F,_,P,_) } 1 :- rank(F,0,_,_).
:- pattern(F,P), side(F,K,A,B,S), joins(P,K), not connected(A,B,S).
:- pattern(F,P), side(F,K,A,B,S), not joins(P,K), connected(A,B,S).
:- side(F,K,A,B,S), connected(A,B,S), not pattern(F,P) : joins(P,K).
:- side(F,K,A,B,S), not connected(A,B,S), not pattern(F,P) : rank(F,_,P,_), not joins(P,K).

% Each step is charged once all cheaper patterns are ruled out, so the cost shows before the face is decided.
past(F,0) :- rank(F,0,_,_).
past(F,R+1) :- past(F,R), rank(F,R,P,_), rank(F,R+1,_,_), not pattern(F,P).
:- rank(F,R,P,_), pattern(F,P), not past(F,R).
cost(Step,face(F,R)) :- past(F,R), rank(F,R,_,Step), Step > 0.
