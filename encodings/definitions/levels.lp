% Redundant, for speed: where a search backwards along paths may stop.
%
% In:  optional: `levelled`, with level(V,L) and floor(V,F) for every vertex. No path to V that matters goes below F
% Out: the same, which without that input stop nothing

#include "marks.lp".
#defined levelled/0.

level(V,0) :- adjacent(V,_), not levelled.
floor(V,0) :- adjacent(V,_), not levelled.
