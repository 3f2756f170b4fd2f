% All that the definitions say of one model, for the driver to compare with its own code.
%
% In:  a model, set(S), member(V,S)

#include "../definitions/hidden.lp".
#include "../definitions/mag.lp".
#include "../definitions/separation.lp".

pair(A,B) :- observed(A), observed(B), A < B.
start(A,S) :- set(S), observed(A), not member(A,S).

#show ancestor/2. #show joined/2.
#show connected(A,B,S) : connected(A,B,S), observed(B), not member(B,S).
#show directly_causes/2. #show shares_hidden/2.
#show mag_head(A,B) : mag_mark(A,B,head).
#show mag_tail(A,B) : mag_mark(A,B,tail).
