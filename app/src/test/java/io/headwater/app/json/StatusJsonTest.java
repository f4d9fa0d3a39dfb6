package io.headwater.app.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.status.DeviceStatus;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.status.Health;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/**
 * The status records, against the JSON that the admin API promises: keys, order, nulls and gaps.
 */
class StatusJsonTest {
  private static final String COUNTS =
      "'accepted':10,'delivered':4,'queued':3,'dead_letters':2,'discarded':1";
  private static final String OMISSIONS =
      "'ignored':1,'filtered':2,'empty':3,'skipped_lines':4,'duplicate':5,'dropped_when_full':6,'dropped_fields':7,'credentials_left_out':8";

  @Test
  void theGatewaysStatusSurvivesARoundTrip() throws IOException {
    GatewayStatus status =
        roundTrip(
            GatewayStatus.class,
            """
            {'gateway_id':'g','store_id':'s','version':'v','config_id':'c',
             'fleet_config':{'source':'u','state':'refused','problem':null,'applied_id':'c',
               'published_id':'d','last_success':null,'since':'t','last_error':'e','advice':'a',
               'uplink_bytes':1},
             'ready':true,'clock':'synced',
             'problems':[{'kind':'blocked','severity':'error','subject':'far','summary':'s',
               'cause':'c.','fix':'f.','since':null,'tables':['a.b.c']}],%1$s,
             'refused':1,'refused_unnoticed':2,%2$s,'routes':[{'route':'a/#',%2$s}],
             'records_in':1,'bytes_in':2,'bytes_out':3,'syncs':4,'bytes_written':5,'acks':6,
             'ack_micros':7,
             'queue':{'used_bytes':1,'max_bytes':2,'room_bytes':3,'backlog_bytes':4,
               'dead_letter_bytes':5,'pushback':null,'fault':null,
               'forecast':{'state':'estimated','seconds':1,'bytes_per_second':2.0,'compression':3.0}},
             'incidents':[{'time':'t','lost':1,'more_may_be_missing':true,'summary':'s'}],
             'listeners':[{'protocol':'http','address':'a'}],'connections':1,'failed_logins':2,
             'bridges':[{'name':'b','broker':'h','state':'connected','last_error':'','advice':'',
               'stored':1,'dead_letters':2,'ignored':3,'dropped':4,'stray':5,'connections':6,
               'sessions_lost':7}],
             'sources':[{'name':'p','type':'modbus','url':'u','state':'degraded','last_error':'e',
               'advice':'a','stored':1,'dead_letters':2,'ignored':3,'dropped':4,'gaps':5,
               'overflows':6,'connections':7,'failing_points':1,
               'failures':[{'point':'level','error':'e'}]}],
             'destinations':[
               {'name':'near','type':'local',%1$s,'paused':false,'health':'ok',
                'uplink_bytes':0,'uplink_bytes_month':0,'uplink_month':null,
                'uplink_forecast_bytes':0,'uplink_forecast_known':false,
                'storage':{'used_bytes':1,'max_bytes':null,'retention_seconds':null,
                  'deleted_by_retention':2,'deleted_by_max_size':3}},
               {'name':'far','type':'zerobus',%1$s,'paused':false,'health':'over_budget',
                'problem':'budget','last_error':'e','advice':'a','since':'t',
                'uplink_bytes':1,'uplink_bytes_month':2,'uplink_month':'2026-03',
                'uplink_forecast_bytes':3,'uplink_forecast_known':true,
                'budget':{'monthly_bytes':1,'available_bytes':2,'wait_seconds':3}}],
             'tables':[
               {'table':'(no table)','destination':'near',%1$s,'discarded_by_reason':{},
                'health':'ok'},
               {'table':'a.b.c','destination':'far',%1$s,'discarded_by_reason':{'purged':1},
                'health':'degraded','last_error':'e','advice':'a','since':'t','rejected_rows':1,
                'search_streams':2,'schema':'known','dropped_fields':3,'schema_advice':'a',
                'way':'w','way_reason':'r'}]}
            """);

    assertThat(status.destinations().get(1).delivery().health()).isEqualTo(Health.OVER_BUDGET);
  }

  @Test
  void aDevicesStatusSurvivesARoundTrip() throws IOException {
    DeviceStatus device =
        roundTrip(
            DeviceStatus.class,
            """
            {'name':'d','protocol':'mqtt','last_seen':'t','accepted':1,'refused':2,'dead_letters':3,
             'last_table':null,%2$s,'routes':[{'route':'a/#',%2$s}],
             'last_refusal':{'time':'t','text':'x'},'earlier_refusals':[],'clash':null,
             'clock_skew_seconds':null,'last_delivered':null,'causes':['held'],'diagnosis':'d'}
            """);

    assertThat(device.omissions().skippedLines()).isEqualTo(4);
  }

  private static <T> T roundTrip(Class<T> type, String template) throws IOException {
    JsonNode json = Json.MAPPER.readTree(template.formatted(COUNTS, OMISSIONS).replace('\'', '"'));
    T read = Json.MAPPER.treeToValue(json, type);
    assertThat(Json.MAPPER.writeValueAsString(read)).isEqualTo(json.toString());
    return read;
  }
}
