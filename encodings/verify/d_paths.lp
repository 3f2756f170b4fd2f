% d-connecting paths in the paper's own words, with the marks at their two ends. Lemmas 1, 2, 7 and 10 speak of those
% marks, which the walks of definitions/separation.lp do not keep.
%
% In:  a model
%      follow(A,B,S)           look for paths from A to B given the set S, less A and B
%      member(V,S)
%      no_edge_out_of(V,S)     optional: only paths with no such edge count
% Out: d_path(A,B,S,AtA,AtB)

#include "../definitions/ancestry.lp".
#defined follow/3. #defined no_edge_out_of/2.

way(S,V,W,AtV,AtW) :-
    follow(_,_,S), link(V,W,AtV,AtW), AtV = head : no_edge_out_of(V,S); AtW = head : no_edge_out_of(W,S).

has_descendant_in(V,A,B,S) :- follow(A,B,S), ancestor(V,M), member(M,S), M != A, M != B.

d_walk(A,B,S,AtA,V,AtV) :- follow(A,B,S), way(S,A,V,AtA,AtV).
d_walk(A,B,S,AtA,W,AtW) :-
    d_walk(A,B,S,AtA,V,head), has_descendant_in(V,A,B,S), way(S,V,W,head,AtW), V != B, W != A.
d_walk(A,B,S,AtA,W,AtW) :-
    d_walk(A,B,S,AtA,V,In), not member(V,S), way(S,V,W,Out,AtW), (In,Out) != (head,head), V != B, W != A.

d_path(A,B,S,AtA,AtB) :- d_walk(A,B,S,AtA,B,AtB).
