% A user's rule. Its letters are the pinned variables.
%
% In:  truth(Kind), and goal_is(Goal): `match` the premises, `refute` the rule, or find something `new`
%      with_knowledge            heads and tails match the true graph; otherwise the driver adds the production PAG
%                                rules and visibility, with `pag_` before each predicate
%      needs(A,B,Mark)           a premise: an edge with this mark at B, one of head, tail, circle and any
%      needs_apart(A,B), needs_separated(A,B,S), needs_connected(A,B,S), member(V,S)
%      path(P,Kind), is_uncovered(P)
%      leg(P,A,B), gap(P,A)      B is the letter after A on P, and `...` stands between them
%      concludes(A,B,Mark), concludes_edge(A,B)
%      for `new`, the built-in rules and rule(Name) for each, unless they are the `pag_` ones

#include "models.lp".
#include "true_graph.lp".
#include "../definitions/separation.lp".
#include "../rules/colliders.lp".
#defined with_knowledge/0. #defined needs/3. #defined needs_apart/2. #defined needs_separated/3.
#defined needs_connected/3. #defined path/2. #defined is_uncovered/1. #defined leg/3. #defined gap/2.
#defined final_tail/2. #defined pag_head/2. #defined pag_final_tail/2. #defined pag_visible/2.

own_graph.
rule(r0).

% What a mark in a premise matches. All equivalent IPGs share the PAG's heads, and the tails of its visible edges.
matches(A,B,any) :- adjacent(A,B).
matches(A,B,circle) :- open(A,B).
matches(A,B,Mark) :- with_knowledge, true_mark(A,B,Mark).
matches(A,B,head) :- pag_head(A,B).
matches(A,B,tail) :- truth(mag), pag_final_tail(A,B).
matches(B,A,tail) :- truth(ipg), pag_visible(A,B).

:- needs(A,B,Mark), not matches(A,B,Mark).
:- needs_apart(A,B), adjacent(A,B).

start(A,S) :- needs_separated(A,_,S).
start(A,S) :- needs_connected(A,_,S).
:- needs_separated(A,B,S), connected(A,B,S).
:- needs_connected(A,B,S), not connected(A,B,S).

% Guess each path. heading(P,U,B): U is on P, in a gap that ends at the letter B.
next(P,A,B) :- leg(P,A,B), not gap(P,A).
heading(P,A,B) :- leg(P,A,B), gap(P,A).
{ next(P,U,B); next(P,U,V) : free(V), V != U } = 1 :- heading(P,U,B).
heading(P,V,B) :- heading(P,U,B), next(P,U,V), free(V).
:- next(P,U,V), next(P,W,V), U < W.

needs(V,U,tail;U,V,head) :- path(P,directed), next(P,U,V).
needs(V,U,circle) :- path(P,possibly_directed), next(P,U,V).
needs(V,U,circle;U,V,circle) :- path(P,circle), next(P,U,V).
needs(U,V,any) :- path(P,collider), next(P,U,V).
needs(U,V,head;W,V,head) :- path(P,collider), next(P,U,V), next(P,V,W).
needs_apart(U,W) :- is_uncovered(P), next(P,U,V), next(P,V,W).

violation(()) :- goal_is(match).

violation((mark(Truth,A,B,True),)) :-
    goal_is(refute), truth(Truth), concludes(A,B,Mark), opposite(Mark,True), true_mark(A,B,True).
violation((apart(A,B),)) :- goal_is(refute), concludes_edge(A,B), not adjacent(A,B).

% The built-in rules get the heads and tails of the premises too, so that the comparison is fair.
head(A,B) :- goal_is(new), needs(A,B,head).
tail(A,B) :- goal_is(new), needs(A,B,tail).
built_in(A,B,head) :- goal_is(new), head(A,B).
built_in(A,B,tail) :- goal_is(new), tail(A,B).
built_in(A,B,tail) :- goal_is(new), final_tail(A,B).
built_in(A,B,Mark) :- goal_is(new), truth(mag), not with_knowledge, matches(A,B,Mark).
missed(A,B,Mark) :- goal_is(new), concludes(A,B,Mark), not built_in(A,B,Mark).
violation((missed(A,B,Mark),)) :- missed(A,B,Mark).
cites(mark(poipg,A,B,circle)) :- missed(A,B,_), truth(ipg), not with_knowledge.
cites(mark(pag,A,B,circle)) :- missed(A,B,_), truth(mag), not with_knowledge.

% For speed, and redundant: the built-in rules are sound, as `verify rules` shows.
:- pag_head(A,B), not true_mark(A,B,head).
:- pag_final_tail(A,B), truth(mag), not true_mark(A,B,tail).
:- built_in(A,B,Mark), opposite(Mark,_), not true_mark(A,B,Mark).

% The premises, for the driver to confirm.
cites(mark(Truth,A,B,Mark)) :- needs(A,B,Mark), opposite(Mark,_), truth(Truth), with_knowledge.
cites(mark(pag,A,B,Mark)) :- needs(A,B,Mark), opposite(Mark,_), not with_knowledge.
cites(visible(B,A)) :- needs(A,B,tail), truth(ipg), not with_knowledge.
cites(open(A,B)) :- needs(A,B,circle).
cites(adjacent(A,B)) :- needs(A,B,any), A < B, needs(B,A,any).
cites(adjacent(A,B)) :- path(P,collider), next(P,A,B).
cites(apart(A,B)) :- needs_apart(A,B).
cites(separated(A,B,S)) :- needs_separated(A,B,S).
cites(connected(A,B,S)) :- needs_connected(A,B,S).
