package io.headwater.core.format.csv;

import static io.headwater.core.format.csv.Decoding.reason;
import static io.headwater.core.format.csv.Decoding.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.FormatOptions;
import io.headwater.core.model.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which lines of a file are its header and its rows. */
class CsvLayoutTest {
  private static final String ROWS =
      "{'time':1,'temp':21.5,'hum':40}{'time':2,'temp':22.5,'hum':41}";

  private static final String TOA5 =
      """
      'TOA5','Weir','CR300','1021','CR300.Std.10','CPU:weir.CR300','5512','Hourly'
      'TIMESTAMP','RECORD','Level_Avg','Fw'
      'TS','RN','furlongs',''
      '','','Avg','Smp'
      '2026-03-04 07:00:00',0,'NAN','1.10'
      '2026-03-04 08:00:00',1,1.234,'NAN'
      """;

  private static final String TOA5_ROWS =
      "{'TIMESTAMP':'2026-03-04 07:00:00','RECORD':0,'Level_Avg':null,'Fw':'1.10'}"
          + "{'TIMESTAMP':'2026-03-04 08:00:00','RECORD':1,'Level_Avg':1.234,'Fw':null}";

  private static final String HOBO =
      """
      \uFEFF'Plot Title: Weir, north'
      '#','Date Time, GMT-05:00','Temp, °C (LGR S/N: 7)','Stopped (LGR S/N: 7)'
      1,03/04/26 07:00:00 AM,4.558
      2,03/04/26 07:10:09 AM,,Logged
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "time,temp,hum\n1,21.5,40\ntime,hum,temp\n2,41,22.5",
        "time,temp,hum\n1,21.5,40\n\uFEFFtime,temp,hum\n2,22.5,41",
        "\uFEFF'time','temp','hum'\n1,21.5,40\n\uFEFF'time','temp','hum'\n2,22.5,41",
        "# exported by logger, v2\n"
            + "time,temp,hum\n"
            + "1,21.5,40\n"
            + "# restarted, a, b\n"
            + "# x\n"
            + "2,22.5,41\n"
            + "#end",
        "# a, b, c\n# d, e, f\ntime;temp;hum\n1;21,5;40\n2;22,5;41",
        "# made by a script\n# time,temp,hum\n1,21.5,40\n2,22.5,41",
        "Interval,0.001\ntime,temp,hum\n1,21.5,40\n2,22.5,41",
        "Site,Berlin,\nExported:,today,\n,,\ntime,temp,hum\n1,21.5,40\n2,22.5,41",
        "Report, March\ntime;temp;hum\n1;21,5;40\n2;22,5;41",
        "time,temp,hum\ns,°C,%\n1,21.5,40\n2,22.5,41",
        "time,temp,hum\n,degC,\n1,21.5,40\n2,22.5,41",
        "time,temp,hum\n[s],[C],[1]\n1,21.5,40\ntime,hum,temp\n[s],[1],[C]\n2,41,22.5",
        "time|temp|hum\n---|---|---\n1|21.5|40\n2|22.5|41",
        "time,temp,hum\n1,21.5,40\n2,22.5,41\ntotal,44,81",
        "time,temp,hum\n1,21.5,40\n2,22.5,41\nTotal for March,44,",
        "time,temp,hum\n1,21.5,40\nSubtotal,21.5,40\n2,22.5,41\nAverage,22,40.5\nMax,22.5,41",
        "time,temp,hum\n1,21.5,40\n2,22.5,41\n,44,81",
        "time,temp,hum\n1,21.5,40\n2,22.5,41\nExported by Logger,,\u001a",
        "time,temp,hum\n,-,-\n1,21.5,40\n2,22.5,41",
        "Logger 7\nRate,1\ntime,temp,hum\n1,21.5,40\nLogger 7\nRate,1\ntime,temp,hum\n2,22.5,41",
        "time,temp,hum\n1,21.5,40,\n2,22.5,41,",
        "time,temp,hum,\n1,21.5,40\n2,22.5,41,,",
        "sep=;\r\ntime;temp;hum\r\n1;21,5;40\r\n2;22,5;41",
        "'sep=:'\ntime:temp:hum\n1:21.5:40\n2:22.5:41",
        "'time','temp','hum'\n'1','21.5','40'\n'2','22.5','41'"
      })
  void findsTheSameRows(String csv) throws Refusal {
    // A reordered header reorders a record's keys.
    assertThat(rows(csv).replace("'hum':41,'temp':22.5", "'temp':22.5,'hum':41")).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      value = {
        "`,t\n0,21.5` => {'column_1':0,'t':21.5}",
        "`,device,state\n0,pump1,ON` => {'column_1':0,'device':'pump1','state':'ON'}",
        "`,device,state\na,pump1,ON` => {'column_1':'a','device':'pump1','state':'ON'}",
        "`device,state\n"
            + "pump1,ON\n"
            + "pump2,OFF` => {'device':'pump1','state':'ON'}{'device':'pump2','state':'OFF'}",
        "`Report\ndevice,state\npump1,ON` => {'device':'pump1','state':'ON'}",
        "`device,t\npump1,ERR\npump2,5` => {'device':'pump1','t':'ERR'}{'device':'pump2','t':5}",
        "`id,t\n1,20\nA7,\nB8,ERR` => {'id':'1','t':20}{'id':'A7','t':null}{'id':'B8','t':'ERR'}",
        "`level\n1\nmax` => {'level':'1'}{'level':'max'}",
        "`at,t\n07:15,20\nRestarted\n07:16,21` => {'at':'07:15','t':20}{'at':'07:16','t':21}",
        "`d,t\np,20\nd,hum\np,40` => {'d':'p','t':20}{'d':'p','hum':40}",
        "`d,t\np,20\nD,T\np,40` => {'d':'p','t':20}{'D':'p','T':40}",
        "`k,v,w\nx,w,k` => {'k':'x','v':'w','w':'k'}",
        "`t,2m,h\n1,2,3\nt,h,2m\n4,5,6` => {'t':1,'2m':2,'h':3}{'t':4,'h':5,'2m':6}",
        "`t,\n1,\n2,` => {'t':1}{'t':2}",
        "`Log\nd,t\np,1\nq,\nd,t\nr,2` => {'d':'p','t':1}{'d':'q','t':null}{'d':'r','t':2}",
        "`t\nERR\n5` => {'t':'ERR'}{'t':5}",
        "`t\n21,5\n22` => {'t':21.5}{'t':22}",
        "`note\na, b\nc\nd` => {'note':'a, b'}{'note':'c'}{'note':'d'}",
        "`Temp, C;Hum, %\n21,5;40,1` => {'Temp, C':21.5,'Hum, %':40.1}",
        "`id,tags\n1,a;b;c` => {'id':1,'tags':'a;b;c'}",
        "`#id,t\n1,2` => {'#id':1,'t':2}",
        "`colour,n\n#ff0000,1` => {'colour':'#ff0000','n':1}",
        "`meter,kwh\na,20\nb,24\ntotal,44\nmax,24` => {'meter':'a','kwh':20}{'meter':'b','kwh':24}",
        "`stat,v\nmin,1\nmax,2` => {'stat':'min','v':1}{'stat':'max','v':2}",
        "`m,v\ntotal,9\nfree,2\nx,1` => {'m':'total','v':9}{'m':'free','v':2}{'m':'x','v':1}",
        "`m,v\n"
            + "total,9\n"
            + "free,2\n"
            + "total,11` => {'m':'total','v':9}{'m':'free','v':2}{'m':'total','v':11}",
        "`time,t\n1,2\n3,4\n,5` => {'time':1,'t':2}{'time':3,'t':4}{'time':null,'t':5}",
        "`time,t\n1,2\ntime,t,h\n3,4,5` => {'time':1,'t':2}{'time':3,'t':4,'h':5}",
        "`time,t\n1,2\ntime,h\n3,4` => {'time':1,'t':2}{'time':3,'h':4}",
        "`d,h\np1,45%\np2,46%` => {'d':'p1','h':'45%'}{'d':'p2','h':'46%'}",
        "`d,t\np,21.5°C\nq,5/h\nr,2` => {'d':'p','t':'21.5°C'}{'d':'q','t':'5/h'}{'d':'r','t':'2'}",
        "`d,t,n\nname,°C,1/min\np,1,2` => {'d':'p','t':1,'n':2}",
        "`n,t\n1,0\n2,5\n,5` => {'n':1,'t':0}{'n':2,'t':5}{'n':null,'t':5}",
        "`n,m,v\n"
            + "1,a,1\n"
            + ",b,2\n"
            + ",total,9\n"
            + "2,a,1` =>"
            + " {'n':1,'m':'a','v':1}{'n':null,'m':'b','v':2}{'n':null,'m':'total','v':9}{'n':2,'m':'a','v':1}",
        "`Log\nid,t\n1,2\nA7,3\nid,t\n4,5` => {'id':1,'t':2}{'id':'A7','t':3}{'id':4,'t':5}",
        "`Log,\nd,t\np,1\nLog,\nd,t\nq,2` => {'d':'p','t':1}{'d':'q','t':2}",
        "`co2,t\nERR,1\n,2` => {'co2':'ERR','t':1}{'co2':null,'t':2}",
        "`at,t\n07:15,20\nSaved 04.03.2026 by version 2.1` => {'at':'07:15','t':20}",
        "`d,t\nUnits:,°C\np,1` => {'d':'p','t':1}",
        "`col1,col2\nx,y` => {'col1':'x','col2':'y'}",
        "`from,to\nkg,lb\nft,in` => {'from':'kg','to':'lb'}{'from':'ft','to':'in'}"
      })
  void keepsRowsThatOnlyLookLikeSomethingElse(String csv, String rows) throws Refusal {
    assertThat(rows(csv)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      value = {
        "`device,state\n"
            + "pump1,ON,checked` => line 2: it has 3 cells, but the header in line 1 has 2",
        "`device,state\npump1,ON,checked\npump2,5,x` => skip_lines",
        "door1,OPEN,ok => set columns",
        "time,temp => a header and no rows",
        "`time,temp\ns,°C` => a header and no rows",
        "`door1,OPEN,ok\ndoor2,CLOSED,bad` => it may be the header or a row",
        "`gate,north\ndoor,north` => it may be the header or a row",
        "`pump1,ERR\npump2,5` => it may be the header or a row",
        "`ON\nOFF` => it may be the header or a row",
        "`1,21.5\n2,22.5` => columns if there is none",
        "`pump1,NaN\nfan,5` => columns if there is none",
        "`Title\n1,a\n2,b` => columns if there is none",
        "`# exported by logger, v2\n1,21.5` => columns if there is none",
        "`# only\n# comments` => no header",
        "`\n \n` => no lines",
        "`Site,Berlin\nRate,1\ntime,t\n1,21.5` => line 3: it has words",
        "`Site,Berlin,\nRate,1,\ntime,t,h\n1,21.5,3` => skip_lines",
        "`Interval,0.001\ntime,temp\n1,21.5` => line 1: it may be a row, or a title",
        "`Site,Berlin\ntime,temp\n1,21.5` => skip_lines",
        "`Site,Berlin\ndevice,temp\npump,21.5` => skip_lines",
        "`Title\ntemp\n21.5` => skip_lines",
        "`#id,state\ngate,shut` => the header or a comment",
        "`time,level\nwhenever,furlongs\n1,21.5` => line 2: it has words",
        "`time,t\n1,2\nstamp,rh\n3,4` => line 3: it has words",
        "`device,t\np,20\nsensor,rh\np,40` => line 3: it has words",
        "`time,t\n1,2\n# 2,3` => a comment or a row",
        "`meter,kwh\na,20\ntotal,44` => is not the sum",
        "`id,t,note\n1,20,\n2,21,5,` => line 3: it has 4 cells",
        "`d,level\ntank1,max\ntank2,55` => line 2: it has words",
        "`d,h\np1,<5%\np2,46` => line 2: it has words",
        "`door,state\nfront,OPEN\n# 2,SHUT` => a comment or a row",
        "`id,t\n1,20\nMax,21\n3,22` => line 3: it may be a summary or a row",
        "`id,t\n1,20\nTotal flow,55` => line 3: it may be a summary or a row",
        "`n,on,t\n1,1,5\n2,1,6\n,2,7` => line 4: it may be a total or a row",
        "`Log\nd,t,h\np,1,2\nq,3\nd,t,h\nr,4,5` => line 4: it has 2 cells",
        "`sensor,value\ntemp,21\nsensor,unplugged` => line 3: it may be a row",
        "`gate,21.5,\nfan,ERR,low\npump,5,7` => line 1: it may be a row, or a title",
        "`#1,21.5\nfan,ERR\n#3,5` => line 1: it may be a row, or a title",
        "`pump1,running\nfan,broken` => it may be the header or a row",
        "`gate,idle\nfan,busy` => it may be the header or a row",
        "`at,t\n07:15,20\nALARM 99.5` => line 3: it has 1 cells",
        "`at,t\n07:15,20\nMar 4 07:16;22` => line 3: it has 1 cells",
        "`at,t\n07:15,20\n'note\n07:16,21'` => it has 1 cells",
        "`21.5\n22.5\ntime,t\n1,2` => skip_lines",
        "`p,5\nq,6\nd,t,h\nr,2,3` => line 2: it may be a row, or a title",
        "`time temp\n1 21.5` => separated by spaces",
        "`a,b;c\n1,x;2` => may be separated by",
        "`a,hw_other_readings\n1,2` => the gateway's own",
        "`#,Date Time, GMT-05:00,Temp\n1,03/04/26 07:00,4.5` => it has 3 cells"
      })
  void refusesWhenUnsure(String csv, String reason) {
    assertThat(reason(csv, "", FormatOptions.NONE)).contains(reason);
  }

  @Test
  void readsCampbellTablesWithNoSetting() throws Refusal {
    assertThat(rows(TOA5)).isEqualTo(TOA5_ROWS);
    assertThat(rows(TOA5 + TOA5.replace("Weir", "Dam"))).isEqualTo(TOA5_ROWS + TOA5_ROWS);
    assertThat(rows(TOA5.replace("'Avg','Smp'", "'',''"))).isEqualTo(TOA5_ROWS);
    assertThat(rows(TOA5.replace("'", ""))).isEqualTo(TOA5_ROWS);
    assertThat(reason(TOA5.substring(0, TOA5.indexOf("'2026")), "", FormatOptions.NONE))
        .contains("no rows");
  }

  @Test
  void readsHoboExportsWithNoSetting() throws Refusal {
    String row =
        "{'#':%s,'Date Time, GMT-05:00':'03/04/26 %s AM','Temp, °C (LGR S/N: 7)':%s,'Stopped (LGR"
            + " S/N: 7)':%s}";
    String rows =
        row.formatted(1, "07:00:00", "4.558", null)
            + row.formatted(2, "07:10:09", null, "'Logged'");
    assertThat(rows(HOBO)).isEqualTo(rows);
    assertThat(rows(HOBO + HOBO)).isEqualTo(rows + rows);
    assertThat(rows(HOBO.substring(HOBO.indexOf("'#'")))).isEqualTo(rows);
    assertThat(reason(HOBO + "3,03/04/26 07:", "", FormatOptions.NONE)).contains("it has 2 cells");
  }

  @Test
  void skipLinesSettlesTheHeader() throws Refusal {
    assertThat(rows("Interval,'0.001\r\n\r\ntime,t\r\n1,2", "", rules(2)))
        .isEqualTo("{'time':1,'t':2}");
    assertThat(rows("Rate,1\ntime,t\n1,2\nRate,5\ntime,t\n3,4", "", rules(1)))
        .isEqualTo("{'time':1,'t':2}{'time':3,'t':4}");
    assertThat(rows("Site,A\nd,t\np,1\nSite,B\nd,t\nq,2", "", rules(1)))
        .isEqualTo("{'d':'p','t':1}{'d':'q','t':2}");
    assertThat(rows("ch1,on\nch2,x", "", rules(0))).isEqualTo("{'ch1':'ch2','on':'x'}");
    assertThat(reason("x\ntime,t\n1,2,3", "", rules(1))).startsWith("CSV line 3:");
    assertThat(reason("time,t\n1,2\n3,4", "", rules(1))).contains("no header");
    assertThat(reason("time,t\n1,2", "", rules(5))).contains("skip_lines");
  }

  @Test
  void columnsNameAFileWithNoHeader() throws Refusal {
    FormatOptions named = rules(null, "id", "state", "t");
    String row = "{'id':'door1','state':'OPEN','t':21.5}";
    assertThat(rows("door1,OPEN,21.5", "", named)).isEqualTo(row);
    assertThat(rows("door1;OPEN;21,5;", "header=absent", named)).isEqualTo(row);
    assertThat(rows("ID,State,t\ndoor1,OPEN,21.5", "", named)).isEqualTo(row);
    assertThat(rows("a,b,c\ndoor1,OPEN,21.5", "header=present", named)).isEqualTo(row);
    assertThat(rows("a,b,c\nx,y,z\ndoor1,OPEN,21.5", "", rules(2, "id", "state", "t")))
        .isEqualTo(row);
    assertThat(rows("door1,OPEN,ok", "", named))
        .isEqualTo("{'id':'door1','state':'OPEN','t':'ok'}");
    assertThat(rows("21,5\n22", "", rules(null, "t"))).isEqualTo("{'t':21.5}{'t':22}");
    assertThat(rows("m,kg", "", rules(null, "a", "b"))).isEqualTo("{'a':'m','b':'kg'}");
    assertThat(reason("door1,OPEN", "", named)).contains("2 cells, but the route's columns are 3");
    assertThat(reason("name,status,temp\ndoor1,OPEN,21.5", "", named)).contains("skip_lines");
    assertThat(reason("id,t,state\ndoor1,hot,OPEN", "", named)).contains("differs from the route");
  }

  @Test
  void theContentTypeMaySayWhetherThereIsAHeader() throws Refusal {
    assertThat(reason("a,b\nc,1", " Header=\"Absent\"", FormatOptions.NONE))
        .contains("set columns");
    assertThat(rows("depth,10,20\n1,2,3", "header=present", FormatOptions.NONE))
        .isEqualTo("{'depth':1,'10':2,'20':3}");
  }

  private static FormatOptions rules(@Nullable Integer skipLines, String... columns) {
    return new FormatOptions(true, "", null, List.of(new CsvOptions(skipLines, List.of(columns))));
  }
}
