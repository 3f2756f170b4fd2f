% From evidence to the partial ancestral graph (Zhang 2008). Under selection bias, add rules/zhang_selection.lp.
% `fci-asp facts FILE` prints the input.

#include "rules/zhang_heads.lp".
#include "rules/zhang_tails.lp".

#show head/2.
#show tail(A,B) : final_tail(A,B).
