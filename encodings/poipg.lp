% From evidence to the partially oriented inducing path graph: the Causal Inference algorithm, steps C and D.
% `fci-asp facts FILE --graph poipg` prints the input.

#include "rules/spirtes.lp".

#show head/2.
#show tail/2.

% The canonical output keeps the underlines that no mark implies: those with two circles at the middle vertex.
#show noncollider(A,C,B) : underlined(A,C,B), A < B, not tail(A,C), not tail(B,C), not head(A,C), not head(B,C).
