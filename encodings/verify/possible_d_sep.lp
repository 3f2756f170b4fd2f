% Lemma 21, for every graph F that step B could leave, whatever the order of its tests: any non-adjacent pairs have
% lost their edge, each by any set that separates it.

#include "models.lp".
#include "../definitions/ipg.lp".
#include "../definitions/d_sep.lp".
#include "../definitions/possible_d_sep.lp".
#include "../definitions/separation.lp".
#include "../rules/colliders.lp".

pinned(a;b).
pair(A,B) :- peers(A,B), A < B.

{ removed(A,B) } :- pair(A,B).
{ member(V,d(A,B)) } :- removed(A,B), variable(V), V != A, V != B.
start(A,d(A,B)) :- removed(A,B).
:- connected(A,B,d(A,B)).

rule(r0).
edge(A,B) :- pair(A,B), not removed(A,B).
outside(V,A,B) :- removed(A,B), variable(V), V != A, V != B, not member(V,d(A,B)).

% The set of the end that is no ancestor of the other is enough.
:- ancestor(a,b).
d_sep_of(a,b).
possible_d_sep_of(a).
violation((not_causes(a,b), beyond_possible_d_sep(V,a,b))) :- d_sep(V,a,b), not possible_d_sep(V,a).
