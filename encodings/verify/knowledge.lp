% The marks that true knowledge gives at once are in the MAG.

#include "models.lp".
#include "true_graph.lp".
#include "../claims/claims.lp".
#include "../rules/knowledge.lp".

truth(mag).
rule(known_cause;known_not_cause).

pinned(a;b).
in(a,first;b,second).
claim(Relation,Relation,first,second) :- Relation = (causes;not_causes;directly_causes;not_directly_causes).
{ assumed(K) } :- claim(K,_,_,_).

violation((mark(mag,A,B,tail),)) :- head(A,B), true_mark(A,B,tail).
violation((mark(mag,A,B,head),)) :- tail(A,B), true_mark(A,B,head).
violation((apart(A,B),)) :- head(A,B), not joined(A,B).
