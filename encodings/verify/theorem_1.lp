% Theorem 1, and Lemma 3, which is one half of it.

#include "any_set.lp".
#include "../definitions/inducing_paths.lp".

pair(a,b).

% With an inducing path, no set separates the pair.
violation((adjacent(a,b), separated(a,b,z))) :- checking(theorem_1), joined(a,b), not connected(a,b,z).

% Without one, some set does. Naming the set makes the claim stronger, and spares a quantifier.
member(V,ancestors) :- observed(V), ancestor(V,(a;b)), V != a, V != b.
member(V,ancestors) :- observed(V), selected_ancestor(V), V != a, V != b.
start(a,ancestors).
violation((apart(a,b), connected(a,b,ancestors))) :- not joined(a,b), connected(a,b,ancestors).
