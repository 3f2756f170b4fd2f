% The inducing path graph (Spirtes 1991, section 4): a head at B iff some inducing path is into B.
%
% In:  a model, pair(A,B)
% Out: ipg_mark(A,B,Mark)   the mark at B on the edge A - B

#include "inducing_paths.lp".

ipg_mark(A,B,head) :- inducing_path(A,B,_,head).
ipg_mark(A,B,tail) :- joined(A,B), not ipg_mark(A,B,head).
