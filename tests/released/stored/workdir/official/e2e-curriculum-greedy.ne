<pers.ind> <name.last> b b </name.last> </pers.ind>
<pers.ind> <name.last> a c b </name.last> </pers.ind>
<pers.ind> <name.last> c a b </name.last> </pers.ind>
<loc.add.phys> <zip-code> one one one </zip-code> </loc.add.phys>
<loc.add.phys> <zip-code> one one one </zip-code> </loc.add.phys>
go
