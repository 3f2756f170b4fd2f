% Lets the driver ask for a model that differs, in some cause, from all those that it has seen.
%
% In:  a guessed model. The driver assumes each seen/3 true or false, and then novel
% Out: causes(A,B,Answer)

#include "../definitions/ancestry.lp".

causes(A,B,yes) :- observed(A), observed(B), A != B, ancestor(A,B).
causes(A,B,no) :- observed(A), observed(B), A != B, not ancestor(A,B).

{ seen(A,B,(yes;no)) } :- observed(A), observed(B), A != B.
novel :- causes(A,B,Answer), not seen(A,B,Answer).

#show causes/3.
