% Inducing paths (Spirtes 1991, section 4): every observed inner vertex is a collider, and every collider is an
% ancestor of an endpoint, or of a selection variable (Zhang 2008).
%
% Walks stand in for paths. Cutting the loops out of an inducing walk leaves an inducing path with the same end marks.
%
% In:  a model
%      pair(A,B)                    the observed pairs to examine; one order is enough
% Out: inducing_path(A,B,AtA,AtB)   with its marks at the two ends; both orders
%      joined(A,B)                  some inducing path joins them; both orders

#include "ancestry.lp".
#defined pair/2.

% inducing_walk(A,B,AtA,V,AtV): a walk from A, bound for B, has reached V.
inducing_walk(A,B,AtA,V,AtV) :- pair(A,B), link(A,V,AtA,AtV).

% It passes a collider that is an ancestor of A, of B or of the selection.
may_collide(V,A,B) :- inducing_walk(A,B,_,V,head), ancestor(V,A).
may_collide(V,A,B) :- inducing_walk(A,B,_,V,head), ancestor(V,B).
may_collide(V,A,B) :- inducing_walk(A,B,_,V,head), selected_ancestor(V).
inducing_walk(A,B,AtA,W,AtW) :-
    inducing_walk(A,B,AtA,V,head), may_collide(V,A,B), link(V,W,head,AtW), V != B, W != A.

% It passes a non-collider that is hidden.
inducing_walk(A,B,AtA,W,AtW) :-
    inducing_walk(A,B,AtA,V,In), latent(V), link(V,W,Out,AtW), (In,Out) != (head,head), W != A.

inducing_path(A,B,AtA,AtB) :- inducing_walk(A,B,AtA,B,AtB).
inducing_path(B,A,AtB,AtA) :- inducing_walk(A,B,AtA,B,AtB).

joined(A,B) :- inducing_path(A,B,_,_).
