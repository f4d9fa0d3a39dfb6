/**
 * The part of Unity Catalog's API from which a sender of Arrow learns a table's columns: another
 * gateway, or Vector. The listener's event loop runs it.
 */
package io.headwater.rest.catalog;
