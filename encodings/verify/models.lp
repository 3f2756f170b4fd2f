% Guess a model that breaks a statement. If there is no answer set, the statement holds of every model of this size.
%
% A statement derives violation(Facts), a tuple of the facts that contradict it, and may add more as cites(Fact). The
% driver confirms each of them by the ordinary pipeline; fci_asp/verification/observations.py lists the vocabulary.
%
% In:  variable(V)      0, 1, 2, ...
%      checking(Name)   the statement, where a file holds several
%      pinned(V)        the statement speaks of V itself, by one of the names below
%      hidden_allowed   any variable that is not pinned may be hidden
%      selection_bias   each pair may have a selected child of its own
% Out: a model: any arcs without a cycle, and a hidden parent for any pair
%      peers(A,B)       two variables of one model

#include "../definitions/ancestry.lp".
#defined checking/1. #defined pinned/1. #defined hidden_allowed/0. #defined selection_bias/0. #defined cites/1.

#const a=0. #const b=1. #const c=2. #const e=3.
:- pinned(V), not variable(V).

peers(A,B) :- variable(A), variable(B), A != B.
{ latent(V) } :- hidden_allowed, free(V).
observed(V) :- peers(V,_), not latent(V).

{ arc(A,B) } :- peers(A,B), not backwards(A,B).
{ bidirected(A,B) } :- peers(A,B), A < B.
:- arc(A,B), ancestor(B,A).

{ selects(A,B) } :- selection_bias, peers(A,B), A < B.
selection(s(A,B)) :- selection_bias, peers(A,B), A < B.
arc(A,s(A,B);B,s(A,B)) :- selects(A,B).

% Renaming changes nothing, so the variables that are not pinned can be numbered in a causal order.
free(V) :- variable(V), not pinned(V).
backwards(A,B) :- free(A), free(B), A > B.
:- backwards(A,B), ancestor(A,B).

:- not violation(_).

#minimize { 1,A,B,arc : arc(A,B), peers(A,B); 1,A,B,hidden : bidirected(A,B), peers(A,B); 1,A,B,s : selects(A,B) }.

#show arc(A,B) : arc(A,B), peers(A,B).
#show bidirected(A,B) : bidirected(A,B), peers(A,B).
#show selects/2. #show latent/1. #show member/2. #show violation/1. #show cites/1.
