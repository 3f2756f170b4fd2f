% Redundant, for speed: a model's IPG and MAG when the driver has already found the pairs that no set separates.
%
% In:  a model
%      inseparable(A,B)    A comes after B in some causal order
%      walk_from_effects   the IPG is wanted

#include "../definitions/inducing_paths.lp".
#defined inseparable/2. #defined walk_from_effects/0.

% Theorem 1.
joined(A,B;B,A) :- inseparable(A,B).

% Lemma 4: every inducing path is into an end that is no ancestor of the other. Only the remaining ends need a walk.
ipg_mark(A,B,head) :- walk_from_effects, joined(A,B), not ancestor(B,A).
pair(A,B) :- walk_from_effects, inseparable(A,B), ancestor(B,A).
