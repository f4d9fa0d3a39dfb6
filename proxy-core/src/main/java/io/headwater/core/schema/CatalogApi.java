package io.headwater.core.schema;

/** The names in Unity Catalog's API, which a gateway both calls and serves. */
public final class CatalogApi {
  public static final String ROOT = "/api/2.1/unity-catalog/";

  /** Followed by a table's name. */
  public static final String TABLES = ROOT + "tables/";

  /** Followed by a table's name, a dot, a column's name and {@link #TAGS}. */
  public static final String COLUMNS = ROOT + "entity-tag-assignments/columns/";

  public static final String TAGS = "/tags";
  public static final String RESCUE_TAG = "zerobus-rescue";

  /**
   * The field by which a gateway says what it knows of a table. With no columns to show, it takes
   * any row all the same, also as JSON text in Arrow.
   */
  public static final String GATEWAY_STATE = "headwater_schema";

  /** That field's value for a table that gets its columns from its rows. */
  public static final String GROWING = "growing";

  private CatalogApi() {}
}
