package io.headwater.core.route;

import io.headwater.core.expression.RouteExpression;

/**
 * A route's {@code where}.
 *
 * @param label stands for it in the route's {@link Route#id}, and so shows no secret
 */
public record Condition(RouteExpression expression, String label) {}
