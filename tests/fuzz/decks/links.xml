<chroma><Param><InlineMeasurements>
<elem><Name>WILSON_FLOW</Name><Frequency>1</Frequency><Param><version>2</version><nstep>4</nstep><wtime>0.1</wtime><t_dir>3</t_dir><smear_dirs>1 1 1 1</smear_dirs></Param><NamedObject><gauge_in>default_gauge_field</gauge_in><gauge_out>u</gauge_out></NamedObject></elem>
<elem><Name>QIO_WRITE_NAMED_OBJECT</Name><NamedObject><object_id>u</object_id><object_type>Multi1dLatticeColorMatrixF</object_type></NamedObject><File><file_name>links</file_name><file_volfmt>MULTIFILE</file_volfmt></File></elem>
<elem><Name>ERASE_NAMED_OBJECT</Name><NamedObject><object_id>u</object_id></NamedObject></elem>
<elem><Name>QIO_READ_NAMED_OBJECT</Name><NamedObject><object_id>u</object_id><object_type>Multi1dLatticeColorMatrix</object_type></NamedObject><File><file_name>links</file_name></File></elem>
<elem><Name>PLAQUETTE</Name><annotation>NERSC</annotation><Param><version>2</version><GaugeState><Name>STOUT_GAUGE_STATE</Name><version>2</version><rho>0.1</rho><n_smear>1</n_smear><smear_in_this_dirP>1 1 1 1</smear_in_this_dirP><GaugeBC><Name>PERIODIC_GAUGEBC</Name></GaugeBC></GaugeState></Param><NamedObject><gauge_id>u</gauge_id></NamedObject></elem>
</InlineMeasurements><nrow>4 4 4 8</nrow></Param>
<Cfg><cfg_type>UNIT</cfg_type><cfg_file>none</cfg_file></Cfg>
</chroma>
