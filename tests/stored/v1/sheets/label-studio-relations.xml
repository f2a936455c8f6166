<View>
  <Text name="text" value="$text"/>
  <Choices name="relation" toName="text" required="true">
    <Choice value="equivalent"/>
    <Choice value="general"/>
    <Choice value="specific"/>
    <Choice value="presupposition"/>
    <Choice value="related"/>
    <Choice value="unrelated"/>
  </Choices>
</View>
