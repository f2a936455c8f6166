<View>
  <Labels name="label" toName="text">
    <Label value="yes-no"/>
    <Label value="name"/>
    <Label value="location"/>
    <Label value="time"/>
    <Label value="description"/>
    <Label value="how-to"/>
    <Label value="reason"/>
    <Label value="evaluation"/>
    <Label value="consultation"/>
    <Label value="core"/>
  </Labels>
  <Text name="text" value="$text"/>
  <Choices name="category" toName="text" perRegion="true" showInline="true">
    <Choice value="factoid"/>
    <Choice value="instruction"/>
    <Choice value="reason"/>
    <Choice value="evidence-based"/>
    <Choice value="comparison"/>
    <Choice value="experience"/>
    <Choice value="debate"/>
  </Choices>
  <Relations><Relation value="repeats"/></Relations>
</View>
