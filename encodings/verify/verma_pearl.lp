% Two models with one Verma-Pearl pattern and different d-separations (Spirtes 1991, section 8). The second model's
% copy of V is twin(V).

#include "any_set.lp".
#include "true_graph.lp".
#include "../rules/verma_pearl.lp".

peers(twin(A),twin(B)) :- variable(A), variable(B), A != B.

% Each round but the last adds a head, so this many are enough.
rule(r0).
last(N*(N-1)) :- N = #count { V : variable(V) }.
round(1..T) :- last(T).

both(A,B,twin(A),twin(B);twin(A),twin(B),A,B) :- variable(A), variable(B).
:- both(A,B,C,D), adjacent(A,B), not adjacent(C,D).
:- both(A,B,C,D), last(T), headed(A,B,T), not headed(C,D,T).

member(twin(V),copy) :- member(V,z).
start(twin(a),copy).
violation((separated(a,b,z),)) :- not connected(a,b,z), connected(twin(a),twin(b),copy).
