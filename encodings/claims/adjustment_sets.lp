% A smallest set that meets the adjustment criterion in each of several models. Vertex (M,V) is V in model M.
%
% In:  as adjustment.lp
%      available(V)   V may be adjusted for
%      costly(V)      V is hidden, and would have to be measured first
% Out: chosen(V)

#include "adjustment.lp".
#defined available/1. #defined costly/1.

{ chosen(V) } :- available(V).
adjusted((M,V)) :- chosen(V), vertex((M,V)).
:- biased.

#minimize { 1@2,V : chosen(V), costly(V); 1@1,V : chosen(V) }.
#show chosen/1.
