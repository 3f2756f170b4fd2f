% Two variables, a and b, and any set z of other observed ones.

#include "models.lp".
#include "../definitions/separation.lp".

pinned(a;b).
{ member(V,z) } :- variable(V), observed(V), V != a, V != b.
start(a,z).
