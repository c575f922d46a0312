<?xml version="1.0"?>
<!-- A Chroma deck for the solver group, colour 1. It sends a light and a strange Möbius propagator
     to the group that runs receive.xml:

       mpirun -n 1 modqcd -i receive.xml -o out0.xml -modcolor 0 : \
              -n 2 modqcd -i send.xml -o out1.xml -modcolor 1 -geom 1 1 1 2

     decks.sbatch does the same under Slurm. For links of your own, change <Cfg> and <nrow> in both
     decks. -->
<chroma>
  <Param>
    <InlineMeasurements>
      <elem>
        <Name>MAKE_SOURCE</Name>
        <Param>
          <version>6</version>
          <Source>
            <version>2</version>
            <SourceType>SHELL_SOURCE</SourceType>
            <j_decay>3</j_decay>
            <t_srce>1 2 3 5</t_srce>
            <SmearingParam>
              <wvf_kind>GAUGE_INV_GAUSSIAN</wvf_kind>
              <wvf_param>1.5</wvf_param>
              <wvfIntPar>10</wvfIntPar>
              <no_smear_dir>3</no_smear_dir>
            </SmearingParam>
          </Source>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <source_id>source</source_id>
        </NamedObject>
      </elem>

      <elem>
        <Name>PROPAGATOR</Name>
        <Param>
          <version>10</version>
          <quarkSpinType>FULL</quarkSpinType>
          <obsvP>false</obsvP>
          <FermionAction>
            <FermAct>NEF</FermAct>
            <Mass>0.2</Mass>
            <OverMass>1.2</OverMass>
            <N5>4</N5>
            <b5>1.5</b5>
            <c5>0.5</c5>
            <boundary>1 1 1 -1</boundary>
          </FermionAction>
          <InvertParam>
            <invType>CG_INVERTER</invType>
            <RsdCG>1e-8</RsdCG>
            <MaxCG>10000</MaxCG>
          </InvertParam>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <source_id>source</source_id>
          <prop_id>light</prop_id>
        </NamedObject>
      </elem>
      <elem>
        <Name>QMOD_SEND_NAMED_OBJECT</Name>
        <NamedObject>
          <object_id>light</object_id>
          <object_type>LatticePropagator</object_type>
        </NamedObject>
        <Group><color>0</color></Group>
      </elem>

      <elem>
        <Name>PROPAGATOR</Name>
        <Param>
          <version>10</version>
          <quarkSpinType>FULL</quarkSpinType>
          <obsvP>false</obsvP>
          <FermionAction>
            <FermAct>NEF</FermAct>
            <Mass>0.4</Mass>
            <OverMass>1.2</OverMass>
            <N5>4</N5>
            <b5>1.5</b5>
            <c5>0.5</c5>
            <boundary>1 1 1 -1</boundary>
          </FermionAction>
          <InvertParam>
            <invType>CG_INVERTER</invType>
            <RsdCG>1e-8</RsdCG>
            <MaxCG>10000</MaxCG>
          </InvertParam>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <source_id>source</source_id>
          <prop_id>strange</prop_id>
        </NamedObject>
      </elem>
      <elem>
        <Name>QMOD_SEND_NAMED_OBJECT</Name>
        <NamedObject>
          <object_id>strange</object_id>
          <object_type>LatticePropagator</object_type>
        </NamedObject>
        <Group><color>0</color></Group>
      </elem>
    </InlineMeasurements>
    <nrow>4 4 4 8</nrow>
  </Param>
  <Cfg>
    <cfg_type>WEAK_FIELD</cfg_type>
    <cfg_file>dummy</cfg_file>
  </Cfg>
</chroma>
