<?xml version="1.0"?>
<!-- A Chroma deck for the contraction group, colour 0. It gives the propagators of send.xml a point
     sink, and measures the pion, kaon, nucleon and their relatives. -->
<chroma>
  <Param>
    <InlineMeasurements>
      <elem>
        <Name>QMOD_RECEIVE_NAMED_OBJECT</Name>
        <NamedObject>
          <object_id>light</object_id>
          <object_type>LatticePropagator</object_type>
        </NamedObject>
        <Group><color>1</color></Group> <!-- or: any -->
      </elem>
      <elem>
        <Name>SINK_SMEAR</Name>
        <Param>
          <version>5</version>
          <Sink>
            <version>2</version>
            <SinkType>POINT_SINK</SinkType>
            <j_decay>3</j_decay>
          </Sink>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <prop_id>light</prop_id>
          <smeared_prop_id>light_point</smeared_prop_id>
        </NamedObject>
      </elem>

      <elem>
        <Name>QMOD_RECEIVE_NAMED_OBJECT</Name>
        <NamedObject>
          <object_id>strange</object_id>
          <object_type>LatticePropagator</object_type>
        </NamedObject>
        <Group><color>1</color></Group> <!-- or: any -->
      </elem>
      <elem>
        <Name>SINK_SMEAR</Name>
        <Param>
          <version>5</version>
          <Sink>
            <version>2</version>
            <SinkType>POINT_SINK</SinkType>
            <j_decay>3</j_decay>
          </Sink>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <prop_id>strange</prop_id>
          <smeared_prop_id>strange_point</smeared_prop_id>
        </NamedObject>
      </elem>

      <elem>
        <Name>HADRON_SPECTRUM</Name>
        <Param>
          <version>1</version>
          <MesonP>true</MesonP>
          <CurrentP>false</CurrentP>
          <BaryonP>true</BaryonP>
          <time_rev>false</time_rev>
          <mom2_max>1</mom2_max>
          <avg_equiv_mom>true</avg_equiv_mom>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <sink_pairs>
            <elem><first_id>light_point</first_id><second_id>light_point</second_id></elem>
            <elem><first_id>light_point</first_id><second_id>strange_point</second_id></elem>
          </sink_pairs>
        </NamedObject>
      </elem>
    </InlineMeasurements>
    <nrow>4 4 4 8</nrow>
  </Param>
  <Cfg>
    <cfg_type>WEAK_FIELD</cfg_type>
    <cfg_file>dummy</cfg_file>
  </Cfg>
</chroma>
