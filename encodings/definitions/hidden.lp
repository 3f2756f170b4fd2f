% Direct causes and hidden common causes, relative to the observed variables.
%
% In:  a model
% Out: directly_causes(A,B)   a directed path from A to B has only hidden variables inside
%      shares_hidden(A,B)     a hidden variable reaches both through hidden variables only; both orders

#include "model.lp".

% emerges(V,B): V is the observed B, or is hidden and reaches B through hidden variables only.
emerges(B,B) :- observed(B).
emerges(L,B) :- latent(L), arc(L,V), emerges(V,B).

directly_causes(A,B) :- observed(A), arc(A,V), emerges(V,B).

shares_hidden(A,B) :- latent(L), emerges(L,A), emerges(L,B), A != B.
shares_hidden(A,B) :- link(U,V,head,head), emerges(U,A), emerges(V,B), A != B.
