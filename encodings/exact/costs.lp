% The cost of a model: the weight of the test results that it contradicts (Hyttinen, Eberhardt and Järvisalo 2014).
%
% In:  a guessed model, from mag.lp or candidates/open.lp
%      set(S), member(V,S)      every set of observed variables that leaves out two or more
%      weight(A,B,S,W)          for A < B: W > 0 speaks for dependence given S, and W < 0 against it
% Out: cost(W,Why), minimised

#include "../definitions/separation.lp".
#defined weight/4.

statement(A,B,S) :- set(S), observed(A), observed(B), A < B, not member(A,S), not member(B,S).
start(A,S) :- statement(A,_,S).
separated(A,B,S;B,A,S) :- statement(A,B,S), not connected(A,B,S).

cost(W,test(A,B,S)) :- weight(A,B,S,W), W > 0, not connected(A,B,S).
cost(-W,test(A,B,S)) :- weight(A,B,S,W), W < 0, connected(A,B,S).

#minimize { W,Why : cost(W,Why) }.
