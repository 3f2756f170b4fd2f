% The true graph of a guessed model, and the evidence that the orientation rules get about it.
%
% In:  a model
%      truth(Kind)            mag or ipg
%      own_graph              only models that are their own true graph. No true graph is lost: a MAG is its own MAG
%                             (Richardson and Spirtes 2002), and an IPG is its own IPG (Lemma 12)
% Out: true_mark(A,B,Mark)    the mark at B
%      edge/2, outside/3 and side/4

#include "../definitions/ipg.lp".
#include "../definitions/mag.lp".
#defined own_graph/0. #defined selects/2.

pair(A,B) :- peers(A,B), A < B.
edge(A,B) :- peers(A,B), A < B, joined(A,B).

true_mark(A,B,Mark) :- truth(mag), mag_mark(A,B,Mark).
true_mark(A,B,Mark) :- truth(ipg), ipg_mark(A,B,Mark).
opposite(head,tail;tail,head).

drawn(A,B,AtB) :- own_graph, peers(A,B), link(A,B,_,AtB).
drawn(A,B,tail;B,A,tail) :- own_graph, selects(A,B).
:- drawn(A,B,Mark), not true_mark(A,B,Mark).
:- own_graph, peers(A,B), true_mark(A,B,Mark), not drawn(A,B,Mark).
:- own_graph, selects(A,B), link(A,B,_,_).

% The separating set is that of the ancestors (Lemma 3). No rule could tell it from another: see separating_sets.lp.
third(V,A,B) :- peers(A,B), peers(V,A), V != B.
in_ancestral_set(V,A,B) :- third(V,A,B), ancestor(V,(A;B)).
in_ancestral_set(V,A,B) :- third(V,A,B), selected_ancestor(V).
side(V,A,B,inside) :- in_ancestral_set(V,A,B), not joined(A,B).
side(V,A,B,outside) :- third(V,A,B), not in_ancestral_set(V,A,B), not joined(A,B).
outside(V,A,B) :- side(V,A,B,outside).
