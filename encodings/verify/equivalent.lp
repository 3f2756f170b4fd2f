% Every canonical graph with the given d-separations, and its inducing path graph.
%
% In:  observed(V)
%      set(S), member(V,S)   each set of observed variables
%      separated(A,B,S)      A < B
% Out: arc/2, bidirected/2, ipg_mark/3

#include "../definitions/ipg.lp".
#include "../definitions/separation.lp".
#defined separated/3.

pair(A,B) :- observed(A), observed(B), A < B, not separated(A,B,_).
{ arc(A,B); arc(B,A); bidirected(A,B) } :- pair(A,B).
:- arc(A,B), ancestor(B,A).

start(A,S) :- set(S), observed(A), not member(A,S).
:- separated(A,B,S), connected(A,B,S).
:- start(A,S), start(B,S), A < B, not separated(A,B,S), not connected(A,B,S).

#show arc/2. #show bidirected/2. #show ipg_mark/3.
