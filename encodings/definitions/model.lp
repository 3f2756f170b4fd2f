% A causal model, seen edge by edge.
%
% In:  observed(V), latent(V), selection(V)
%      arc(X,Y)          X -> Y
%      bidirected(X,Y)   X <-> Y, short for a hidden parent of both; either order
% Out: vertex(V)
%      link(X,Y,AtX,AtY) an edge with its two marks, head or tail; both orders

#defined observed/1. #defined latent/1. #defined selection/1. #defined arc/2. #defined bidirected/2.

vertex(V) :- observed(V).
vertex(V) :- latent(V).
vertex(V) :- selection(V).

link(X,Y,tail,head) :- arc(X,Y).
link(Y,X,head,tail) :- arc(X,Y).
link(X,Y,head,head) :- bidirected(X,Y).
link(Y,X,head,head) :- bidirected(X,Y).
