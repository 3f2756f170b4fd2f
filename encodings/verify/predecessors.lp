% Lemma 13. The numbering is the acceptable order: any other pair of a graph and an order is a renaming of one here.

#include "models.lp".
#include "true_graph.lp".
#include "../definitions/separation.lp".

truth(ipg).
own_graph.

{ chosen(X) : variable(X) } = 1.

% Double-arrow(X). The printed clause 2 asks that U precede X, where it must ask that W does.
double_arrow(W) :- chosen(X), link(X,W,head,head), W < X.
double_arrow(W) :- checking(lemma_13), chosen(X), double_arrow(U), link(U,W,head,head), W < X.
double_arrow(W) :- checking(lemma_13_as_printed), chosen(X), double_arrow(U), link(U,W,head,head), U < X.

% SP(X). The printed set can hold X itself. That is put right here, and the printed lemma still fails.
member(P,sp) :- chosen(X), arc(P,X).
member(W,sp) :- double_arrow(W), not chosen(W).
member(P,sp) :- double_arrow(W), arc(P,W), not chosen(P).

start(X,sp) :- chosen(X).
violation((sp_in_order(X), connected(X,V,sp))) :- connected(X,V,sp), V < X, not member(V,sp).
