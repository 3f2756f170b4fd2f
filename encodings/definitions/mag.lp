% The maximal ancestral graph (Richardson and Spirtes 2002): a tail at B iff B is an ancestor of A or of the selection.
%
% In:  a model, pair(A,B)
% Out: mag_mark(A,B,Mark)   the mark at B on the edge A - B

#include "inducing_paths.lp".

mag_mark(A,B,tail) :- joined(A,B), ancestor(B,A).
mag_mark(A,B,tail) :- joined(A,B), selected_ancestor(B).
mag_mark(A,B,head) :- joined(A,B), not ancestor(B,A), not selected_ancestor(B).
