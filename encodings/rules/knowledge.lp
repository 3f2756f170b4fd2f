% The marks that knowledge gives at once, without selection bias. The other rules carry them further, which is sound but
% not complete. So these rules serve proofs, and verdicts come from the candidates.
%
% In:  a partly oriented graph, and claims as in claims/claims.lp
% Out: head/2, tail/2

#include "../definitions/marks.lp".
#defined claim/4. #defined in/2. #defined assumed/1.

known(K,Relation,A,B) :- assumed(K), claim(K,Relation,G,H), in(A,G), adjacent(A,B), in(B,H).

% A head at A says that A does not cause B, and no more.
head(B,A) :- rule(known_not_cause), known(K,not_causes,A,B).

% A tail at A says that A causes B, which then cannot cause A.
known_cause(A,B) :- rule(known_cause), known(K,causes,A,B).
known_cause(A,B) :- rule(known_cause), known(K,directly_causes,A,B).
tail(B,A) :- known_cause(A,B).
head(A,B) :- known_cause(A,B).
